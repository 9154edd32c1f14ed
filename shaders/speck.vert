#version 330 core
// speck.vert: a whole solid as one square point. Pairs with speck.frag.
//
// A solid of a few pixels costs far less so than as six triangles. One that is larger than
// `part_size` comes several times, each time for another square of the screen.
//
// SLANTED: solids are carved out of their boxes by up to four planes.

#include "stage.glsl"
#include "light.glsl"
#include "points.glsl"

in vec3 low;
in vec3 high;
in uint color;
in uint bits;  // exposed sides | part's column << 8 | part's row << 20
in uint order;
in vec3 shading;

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
    vec3 box_low = low, box_high = high, ahead = sign(toward);
    place_box(box_low, box_high);
    uint sides = exposed_axes(bits);
    cover(extent_of(box_low, box_high, sides), vec2(ivec2(bits >> 8 & 4095u, bits >> 20)));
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
