#version 330 core
// viewer_image.frag: the nearest texel of an image: the scene's picture, a draft or a panel.
// Why: on llvmpipe, `texture` at a varying takes half the time of `texelFetch`.
//
// GRID: rule the ground. The lines are plain on the background and faint across the scene, so that
//       they seem to lie under it and can still be followed.

uniform sampler2D image;

uniform mat3x2 to_cells; // from gl_FragCoord
uniform vec2 cell_width; // pixels between neighbouring lines of each family
uniform float line_width;
uniform vec3 background;

in vec2 place;

out vec4 out_color;

float ruling(vec2 cells, vec2 spacing) {
    vec2 away = abs(fract(cells + 0.5) - 0.5) * spacing;
    return clamp(0.5 + 0.5 * line_width - min(away.x, away.y), 0.0, 1.0);
}

void main() {
    out_color = texture(image, place);
#ifdef GRID
    vec2 cells = to_cells * vec3(gl_FragCoord.xy, 1.0);
    float cover = max(0.12 * ruling(cells, cell_width), 0.3 * ruling(cells / 10.0, cell_width * 10.0));
    vec3 tint = out_color.rgb - background;
    bool is_dark = dot(out_color.rgb, vec3(0.3, 0.59, 0.11)) < 0.4;
    out_color.rgb = mix(out_color.rgb, vec3(is_dark), dot(tint, tint) < 4e-6 ? cover : 0.7 * cover);
#endif
}
