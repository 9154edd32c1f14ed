// relief.glsl: how much of its colour a sample keeps, given the surfaces around it.
//
// OUTLINE:            darken the nearer side of each silhouette and crease.
// OCCLUSION, SHADOWS: darken by what gather.frag found in the 4x4 pixels around.
// SUPERSAMPLE:        each of a pixel's four samples takes every other row and column of those,
//                     and averaging the samples sums them.

#include "taps.glsl"
#include "outline.glsl"

uniform usampler2D gathered;

// Shade is lit by the sky, and so is a little blue.
const vec3 HOLLOW = vec3(1.03, 1.0, 0.9), SHADE = vec3(1.09, 1.0, 0.78);

// Occlusion and shadow. Pixels at another height, or that face another way, hardly count.
vec2 averaged(uvec2 here, ivec2 place) {
    const int SIDE = 4 / SAMPLES;
    uint likeness = likeness_of(here);
    ivec2 first = SAMPLES == 2 ? (place >> 1) - (place & 1) : place - 1;
    vec3 sum = vec3(0.0, 0.0, 1e-9);
    for (int i = 0; i < SIDE * SIDE; i++) {
        uint there = texelFetch(gathered, first + ivec2(i % SIDE, i / SIDE) * SAMPLES, 0).x;
        float weight = clamp(2.0 - abs(float(int(there - likeness))) / (4.0 * LEVEL), 0.001, 1.0);
        weight *= ((there ^ likeness) & FACING_BITS) == 0u ? 1.0 : there == 0u ? 0.0 : 0.05;
        sum += weight * vec3(int(there) & 127, int(there) >> 7 & 127, 127.0);
    }
    return sum.xy / sum.z;
}

vec3 light_at(ivec2 place) {
    uvec2 here = texelFetch(surfaces, place, 0).xy;
    vec3 kept = vec3(1.0);
#if defined OCCLUSION || defined SHADOWS
    vec2 lost = averaged(here, place) * light.strengths.yz;
    kept = max(1.0 - lost.x * HOLLOW, 0.0) * max(1.0 - lost.y * SHADE, 0.0);
#endif
#ifdef OUTLINE
    kept *= 1.0 - light.strengths.x * outlined(here, place);
#endif
    return is_solid(here) ? kept : vec3(1.0);
}
