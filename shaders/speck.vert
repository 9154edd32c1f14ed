#version 330 core
// speck.vert: a whole solid as one square point. Pairs with speck.frag.
//
// A solid of a few pixels costs far less so than as six triangles. One that is larger than
// `part_size` comes several times, each time for another square of the screen.
//
// SLANTED: solids are carved out of their boxes by up to four planes.
// SNAPPED: cells are not whole steps of the lattice, so their corners are rounded to it here.

#include "stage.glsl"
#include "light.glsl"

in vec3 low;
in vec3 high;
in uint color;
in uint bits;  // exposed sides | part's column << 8 | part's row << 20
in uint order;
in vec3 shading;

// A grid's cells are placed here: the whole cells first, so that no precision is lost.
uniform vec3 whole_cells;
uniform vec3 cell_size;
uniform vec3 remainder;
uniform vec4 region;
uniform float part_size;

flat out vec3 v_near;
flat out vec3 v_far;
flat out vec3 v_colors;  // of the x, y and z faces; below 0 for one that is not drawn
flat out float v_alpha;
flat out uint v_order;

// The shaded red, green and blue as one whole number, which a float holds exactly.
float face_color(vec3 direction) {
    vec3 rgb = min(shaded_channels(channels(color).rgb, shade_of(direction, shading)), 255.0);
    return dot(rgb, vec3(1.0, 256.0, 65536.0));
}

#ifdef SLANTED
in vec4 wall_0;
in vec4 wall_1;
in vec4 wall_2;
in vec4 wall_3;
in vec4 ramps;  // 1 for a wall that is lit as a top
flat out vec4 v_walls[4];  // w: the colour, or below 0 for a wall that looks away

vec4 wall(vec4 plane, vec3 side, float is_ramp) {
    if (plane.xyz == vec3(0.0)) return vec4(0.0, 0.0, ENDLESS, 0.0);
    float rgb = face_color(is_ramp > 0.0 ? vec3(0, 0, 1) : side);
    return vec4(depth_plane(plane.xyz, plane.w), facing(plane.xyz) > 0.0 ? rgb : -1.0);
}
#endif

void main() {
    pass_on_stage();
    vec3 box_low = (low + whole_cells) * cell_size + remainder;
    vec3 box_high = (high + whole_cells) * cell_size + remainder;
#ifdef SNAPPED
    box_low = round(box_low / lattice) * lattice;
    box_high = round(box_high / lattice) * lattice;
#endif
    // A top that was cut before it came here is a rounding error from the cut.
    box_high.z = max(box_high.z > cut - 2.0 * lattice ? cut : box_high.z, box_low.z);

    vec3 half_size = (box_high - box_low) * 0.5;
    // A cell with one exposed face needs only that face's pixels.
    uint sides = (bits | bits >> 3) & 7u;
    half_size *= vec3(notEqual(uvec3(sides), uvec3(1u, 2u, 4u)));
    vec3 ahead = sign(toward);
    vec2 centre = (to_clip * vec4(near_corner(box_low, box_high) - ahead * half_size, 1.0)).xy;
    centre = (centre - pixel_to_clip.zw) / pixel_to_clip.xy;
    vec2 reach = abs(to_pixels.xy) * half_size.x + abs(to_pixels.zw) * half_size.y
        + abs(to_pixels.xy * toward.x + to_pixels.zw * toward.y) * half_size.z + 0.01;
    vec2 first = max(ceil(centre - reach - 0.5), region.xy);
    vec2 part = vec2(ivec2(bits >> 8 & 4095u, bits >> 20));
    first += part * part_size;
    vec2 count = min(min(floor(centre + reach + 0.5), region.zw) - first, part_size);
    float size = max(count.x, count.y);
    bool covers = min(count.x, count.y) > 0.0;
    // A software rasteriser shades blocks of 4x4 pixels, so the square slides to touch fewer.
    first = max(first - (size - count) * step(part, vec2(0.0)), floor(first * 0.25) * 4.0);
    gl_PointSize = covers ? size : 1.0;
    vec2 place = covers ? first + size * 0.5 : vec2(-8.0);
    gl_Position = vec4(place * pixel_to_clip.xy + pixel_to_clip.zw, 0.0, 1.0);

    v_near = axis_depths(near_corner(box_low, box_high));
    v_far = axis_depths(far_corner(box_low, box_high));
    v_alpha = channels(color).a * (1.0 / 255.0);
    v_colors = vec3(face_color(vec3(ahead.x, 0, 0)), face_color(vec3(0, ahead.y, 0)), face_color(vec3(0, 0, 1)));
#ifdef MASKED
    v_colors = mix(vec3(-1.0), v_colors, bvec3(sides & 1u, sides & 2u, sides & 4u));
#endif
    v_order = order;
#ifdef SLANTED
    v_walls[0] = wall(wall_0, vec3(1, 0, 0), ramps.x);
    v_walls[1] = wall(wall_1, vec3(0, 1, 0), ramps.y);
    v_walls[2] = wall(wall_2, vec3(-1, 0, 0), ramps.z);
    v_walls[3] = wall(wall_3, vec3(0, -1, 0), ramps.w);
#endif
}
