#version 330 core
// shadow.frag: how much of its colour a sample keeps, given what stands between it and the sun.
// Blend with ZERO, SRC_COLOR.
//
// The sun sees the ground as the viewer does, and leans what stands on it by `lean` pixels a tile.
// Each tap is compared with the sample's own plane at that texel, so no face shades itself.

#include "surface.glsl"
#include "taps.glsl"

uniform usampler2D surfaces;
uniform sampler2D sun_depth;
uniform vec2 band;        // the heights of the samples that this pass is for
uniform vec2 sun_heights; // the heights at depth 1 and at depth 0
uniform vec2 sun_offset;  // from a pixel at the band's foot to its texel
uniform vec2 lean;
uniform mat2 to_ground;   // for a texel
uniform vec3 sun;         // toward it, with z = 1
uniform float pixel_height;
uniform float shadows;
uniform float radius;     // of the soft edge, in texels

out vec4 out_color;

const vec3 SHADE = vec3(1.08, 1.0, 0.8);  // shade is lit by the sky, and so is a little blue

void main() {
    ivec2 place = ivec2(gl_FragCoord.xy);
    uvec2 here = texelFetch(surfaces, place, 0).xy;
    float height = height_of(here);
    if (!is_solid(here) || height < band.x || height > band.y) discard;
    vec3 normal = normal_of(here);
    float facing = dot(normal, sun);
    vec2 slope = -(normal.xy * to_ground) / max(facing, 0.05);
    vec2 centre = gl_FragCoord.xy / float(SAMPLES) + sun_offset + (height - band.x) * lean;
    const int TAPS = 2;
    float shaded = 0.0;
    for (int quarter = 0; quarter < QUARTERS; quarter++) {
        for (int i = 0; i < TAPS; i++) {
            vec2 texel = floor(centre + tap(i, TAPS, quarter, place) * radius + vec2(0.013, 0.029));
            float blocker = mix(sun_heights.y, sun_heights.x, texelFetch(sun_depth, ivec2(texel), 0).x);
            float own = height + dot(slope, texel + 0.5 - centre);
            shaded += clamp((blocker - own) / pixel_height - 0.25, 0.0, 1.0);
        }
    }
    // A face that is turned from the sun is dark already, and takes only some of the shadow.
    float amount = mix(0.35, shaded / float(TAPS * QUARTERS), smoothstep(0.05, 0.3, facing));
    out_color = vec4(1.0 - min(shadows * amount * SHADE, 1.0), 1.0);
}
