#version 330 core
// cluster.frag: the nearest of four cells on the pixel's ray, each met as in speck.frag.

#include "stage.glsl"
#include "light.glsl"
#include "emit.glsl"

flat in vec4 v_near[3];
flat in vec4 v_far[3];
flat in uvec4 v_colors;
flat in vec3 v_shades;
flat in uint v_order;

void main() {
    vec3 steps = axis_steps(gl_FragCoord.xy - anchor_pixel);
    vec4 x = v_near[0] + steps.x, y = v_near[1] + steps.y, z = v_near[2];
    vec4 leave = max(max(v_far[0] + steps.x, v_far[1] + steps.y), v_far[2]);
    vec3 near = vec3(-ENDLESS);
    float depth = -ENDLESS;
    uint color = 0u;
    for (int i = 0; i < 4; i++) {
        float wall = min(x[i], y[i]), entry = min(wall, z[i]);
        bool on_edge = entry == min(max(x[i], y[i]), max(wall, z[i]));
        float tested = on_edge ? entry - 1.0 : entry;
        if (entry >= leave[i] && tested > depth) {
            depth = tested, color = v_colors[i], near = vec3(x[i], y[i], z[i]);
        }
    }
    bool is_top = near.z <= min(near.x, near.y), is_x = near.x <= near.y;
    float shade = is_top ? v_shades.z : is_x ? v_shades.x : v_shades.y;
    vec2 slope = is_top ? vec2(0.0) : is_x ? wall_slopes.xz : wall_slopes.yw;
    emit(depth > -ENDLESS, depth, slope, shaded(vec4(channels(color).rgb, 255.0), shade), v_order, true);
}
