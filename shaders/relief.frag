#version 330 core
// relief.frag: how much of its colour a sample keeps, given the surfaces around it.
// Blend with ZERO, SRC_COLOR.
//
// OUTLINE:   darken the nearer side of each silhouette and crease.
// OCCLUSION: darken by how much of the sky nearby surfaces hide.

#include "surface.glsl"
#include "taps.glsl"

uniform usampler2D surfaces;
uniform mat2 to_ground;
uniform vec3 toward;
uniform float pixel_height;  // the height that rises by one pixel
uniform float outline;
uniform float occlusion;
uniform float radius;        // of the occlusion, in samples
uniform float reach;         // the same, in tiles

out vec4 out_color;

// From this sample's point to that of the sample `offset` away.
vec3 step_to(uvec2 here, uvec2 there, ivec2 offset) {
    return vec3(to_ground * vec2(offset), 0.0) + (height_of(there) - height_of(here)) * toward;
}

bool has_edge(uvec2 here, ivec2 place, ivec2 offset) {
    uvec2 there = texelFetch(surfaces, place + offset * SAMPLES, 0).xy;
    vec3 step = step_to(here, there, offset * SAMPLES), normal = normal_of(here);
    bool apart = abs(dot(step, normal)) > 0.25 * pixel_height || dot(normal, normal_of(there)) < 0.99;
    bool nearer = step.z < (offset.x + offset.y > 0 ? 0.05 : -0.05) * pixel_height;
    return there.y == 0u || (is_solid(there) && apart && nearer);
}

void main() {
    ivec2 place = ivec2(gl_FragCoord.xy);
    uvec2 here = texelFetch(surfaces, place, 0).xy;
    if (!is_solid(here)) discard;
    float light = 1.0;
#ifdef OUTLINE
    if (has_edge(here, place, ivec2(1, 0)) || has_edge(here, place, ivec2(-1, 0))
        || has_edge(here, place, ivec2(0, 1)) || has_edge(here, place, ivec2(0, -1))) {
        light -= outline;
    }
#endif
#ifdef OCCLUSION
    const int TAPS = 5;
    vec3 normal = normal_of(here);
    float hidden = 0.0;
    for (int quarter = 0; quarter < QUARTERS; quarter++) {
        for (int i = 0; i < TAPS; i++) {
            ivec2 offset = ivec2(round(tap(i, TAPS, quarter, place) * radius));
            uvec2 there = texelFetch(surfaces, place + offset, 0).xy;
            vec3 step = step_to(here, there, offset);
            float squared = dot(step, step) + 1e-6 * reach * reach;
            float rise = max(dot(step, normal) * inversesqrt(squared) - 0.05, 0.0);
            float nearness = max(1.0 - squared / (reach * reach), 0.0);
            hidden += is_solid(there) ? rise * nearness : 0.0;
        }
    }
    light *= 1.0 - occlusion * min(hidden * (1.6 / float(TAPS * QUARTERS)), 1.0);
#endif
    out_color = vec4(vec3(light), 1.0);
}
