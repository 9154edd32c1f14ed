#version 330 core
// speck.frag: follows the pixel's ray into a convex solid.
//
// The ray enters at the farthest of the front planes, unless it has passed a back plane by then.
// Neighbours share their planes bit for bit, so no ray slips between them.
//
// MASKED: only some faces are drawn, as for glass cells that touch.

#include "stage.glsl"
#include "emit.glsl"

flat in vec3 v_near;
flat in vec3 v_far;
flat in vec3 v_colors;
flat in float v_alpha;
flat in uint v_order;
#ifdef SLANTED
flat in vec4 v_walls[4];
#endif

float entry, rgb;
vec2 slope;
bool on_edge;

void meet(float depth, float its_rgb, vec2 its_slope) {
    bool farther = depth < entry;
    on_edge = depth == entry || (on_edge && !farther);
    entry = farther ? depth : entry;
    rgb = farther ? its_rgb : rgb;
    slope = farther ? its_slope : slope;
}

void main() {
    vec2 pixel = gl_FragCoord.xy - anchor_pixel;
    vec3 steps = axis_steps(pixel);
    vec3 near = v_near + steps, far = v_far + steps;
    entry = near.z, rgb = v_colors.z, slope = vec2(0.0), on_edge = false;
    meet(near.x, v_colors.x, wall_slopes.xz);
    meet(near.y, v_colors.y, wall_slopes.yw);
#ifdef SLANTED
    for (int i = 0; i < 4; i++) {
        float depth = depth_at(v_walls[i].xyz, pixel);
        bool front = v_walls[i].w >= 0.0;
        meet(front ? depth : ENDLESS, v_walls[i].w, v_walls[i].xy);
        far.z = front ? far.z : max(far.z, depth);
    }
#endif
    bool hit = entry >= far.x && entry >= far.y && entry >= far.z;
#ifdef MASKED
    hit = hit && rgb >= 0.0;
#endif
    int bits = int(rgb);
    vec4 color = vec4(vec3(bits & 255, bits >> 8 & 255, bits >> 16) * (1.0 / 255.0), 1.0);
#ifdef BLEND
    color.a = v_alpha;
#endif
    // On an edge the face may be a buried one, so a neighbour's face in that plane must win.
    emit(hit, on_edge ? entry - 1.0 : entry, slope, color, v_order, true);
}
