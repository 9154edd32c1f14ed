#version 330 core
// gather.frag: a pixel's occlusion and shadow, packed as taps.glsl says; 0 where it shows no face.
//
// OCCLUSION: how much of the sky nearby surfaces hide. The 16 pixels of each 4x4 block share one
//            spiral of taps among them.
// SHADOWS:   how much of the sun it misses. The pass is then for one band of heights.
//            The sun sees the ground as the viewer does, and leans what stands on it.

#include "taps.glsl"

uniform sampler2D sun_depth;

out uint out_gathered;

float hidden_by(uvec2 here, ivec2 pixel, vec2 offset) {
    uvec2 there = texelFetch(surfaces, (pixel + ivec2(offset)) * SAMPLES, 0).xy;
    vec3 step = step_to(here, there, offset) * light.per_reach;
    // The constant keeps the steps of a fine grid from shading each other as walls would.
    float squared = dot(step, step) + 0.004;
    float rise = max(dot(step, normal_of(here)) * inversesqrt(squared) - 0.06, 0.0);
    return is_solid(there) ? rise * max(1.0 - squared, 0.0) : 0.0;
}

float occluded(uvec2 here, ivec2 pixel) {
    const int PAIRS = 4;
    // Bayer's order, in which any few neighbours are spread well along the spiral.
    ivec2 cell = (pixel + light.phase) & 3;
    int crossed = cell.x ^ cell.y;
    float turn = float((crossed & 1) << 3 | (cell.y & 1) << 2 | crossed & 2 | cell.y >> 1);
    float angle = turn * 2.39996323, start = (turn + 0.5) / 16.0, hidden = 0.0;
    vec2 along = vec2(cos(angle), sin(angle)) * light.radius, across = vec2(-along.y, along.x);
    for (int i = 0; i < PAIRS; i++) {
        float around = float(i) * radians(112.5), out_by = (float(i) + start) / float(PAIRS);
        vec2 offset = round((along * cos(around) + across * sin(around)) * out_by);
        hidden += hidden_by(here, pixel, offset) + hidden_by(here, pixel, -offset);
    }
    return min(hidden / float(PAIRS), 1.0);
}

// Each texel is compared with the pixel's own plane there, so no face shades itself.
float shadowed(uvec2 here, ivec2 pixel) {
    float height = height_of(here);
    vec3 normal = normal_of(here);
    float facing = dot(normal, light.sun), shaded = 0.0;
    vec2 slope = -(normal.xy * mat2(light.to_ground)) / max(facing, 0.05);
    vec2 place = vec2(pixel) + 0.5 / float(SAMPLES) - 0.5 + light.sun_offset + (height - light.band.x) * light.lean;
    for (int i = 0; i < 4; i++) {
        vec2 texel = floor(place) + vec2(i & 1, i >> 1), share = 1.0 - abs(texel - place);
        float blocker = mix(light.sun_heights.y, light.sun_heights.x, texelFetch(sun_depth, ivec2(texel), 0).x);
        float own = height + dot(slope, texel - place);
        shaded += share.x * share.y * clamp((blocker - own) / light.pixel_height - 0.25, 0.0, 1.0);
    }
    // Walls are darker than tops already, and those that are turned from the sun most of all.
    return mix(0.2, shaded * mix(0.75, 1.0, abs(normal.z)), smoothstep(0.05, 0.3, facing));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    uvec2 here = texelFetch(surfaces, pixel * SAMPLES, 0).xy;
    uint gathered = likeness_of(here);
#ifdef SHADOWS
    if (is_solid(here) && (height_of(here) < light.band.x || height_of(here) > light.band.y)) discard;
    gathered |= uint(shadowed(here, pixel) * 127.0 + 0.5) << 7;
#endif
#ifdef OCCLUSION
    gathered |= uint(occluded(here, pixel) * 127.0 + 0.5);
#endif
    out_gathered = is_solid(here) ? gathered : 0u;
}
