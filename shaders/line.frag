#version 330 core
// line.frag: a capsule whose pixels have the depth of the nearest point of its axis.

#include "stage.glsl"
#include "emit.glsl"

flat in vec4 v_start;
flat in vec4 v_step;
flat in vec4 v_color;
flat in uint v_order;

uniform float lifted;  // 1 against faces, 0 against other lines

void main() {
    vec2 offset = gl_FragCoord.xy - v_start.xy;
    float share = clamp(dot(offset, v_step.xy) / max(dot(v_step.xy, v_step.xy), 1e-6), 0.0, 1.0);
    float height = v_start.z + share * v_step.z;
    bool hit = length(offset - share * v_step.xy) < v_start.w && height <= cut;
    emit(hit, round((height + lifted * v_step.w) * depth_scale), vec2(0.0), v_color, v_order, false);
}
