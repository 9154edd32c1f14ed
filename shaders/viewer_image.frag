#version 330 core
// viewer_image.frag: an image, pixel for pixel: the scene's picture, or a panel over it.
//
// GRID: rule the ground. The lines are plain on the background and faint across the scene, so that
//       they seem to lie under it and can still be followed.

uniform sampler2D image; // top row first
uniform ivec2 corner;    // the texel at the target's first pixel
uniform int downward;    // 1 if the target's first row is its top, and -1 for a window

uniform mat3x2 to_cells; // from the target's pixels to the grid's cells
uniform vec2 cell_width; // pixels between neighbouring lines of each family
uniform float line_width;
uniform vec3 background;
uniform vec3 ink;

out vec4 out_color;

float ruling(vec2 cells, vec2 spacing) {
    vec2 away = abs(fract(cells + 0.5) - 0.5) * spacing;
    return clamp(0.5 + 0.5 * line_width - min(away.x, away.y), 0.0, 1.0);
}

void main() {
    out_color = texelFetch(image, corner + ivec2(gl_FragCoord.xy) * ivec2(1, downward), 0);
#ifdef GRID
    vec2 cells = to_cells * vec3(gl_FragCoord.xy, 1.0);
    float cover = max(0.13 * ruling(cells, cell_width), 0.34 * ruling(cells / 10.0, cell_width * 10.0));
    bool is_open = distance(out_color.rgb, background) < 0.002;
    bool is_light = dot(out_color.rgb, vec3(0.3, 0.59, 0.11)) > 0.4;
    out_color.rgb = mix(out_color.rgb, is_open ? ink : vec3(is_light ? 0.0 : 1.0), is_open ? cover : 0.7 * cover);
#endif
}
