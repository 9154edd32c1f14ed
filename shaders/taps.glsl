// taps.glsl: what the two lighting passes share.
//
// gather.frag finds occlusion and shadow once for each pixel, from a few taps. relief.glsl averages
// them over 4x4 pixels of one surface, which takes away the taps' pattern and softens the shadows.
//
// What is gathered has, from the lowest bit, 7 bits of occlusion, 7 of shadow, and its `likeness_of`.

#include "lighting.glsl"
#include "surface.glsl"

#ifdef SUPERSAMPLE
const int SAMPLES = 2;
#else
const int SAMPLES = 1;
#endif
const uint FACING_BITS = 7u << 14;
const float LEVEL = float(8 << 17);  // a pixel of height, in a likeness

uniform usampler2D surfaces;

// From one surface point to another, which is `offset` pixels away.
vec3 step_to(uvec2 here, uvec2 there, vec2 offset) {
    return vec3(mat2(light.to_ground) * offset, 0.0) + (height_of(there) - height_of(here)) * light.toward;
}

// The height in eighths of a pixel, which wraps around, above three bits for the way that it faces.
// Tidy scenes have faces at whole heights, so the rounding is kept away from those.
uint likeness_of(uvec2 surface) {
    vec3 normal = normal_of(surface);
    int facing = 1 + int(dot(normal.xy, vec2(light.toward.y, -light.toward.x)) > 0.01)
        + 2 * int(normal.z > 0.3) + 2 * int(normal.z > 0.97);
    return uint(int(height_of(surface) / light.pixel_height * 8.0 + 0.37) << 17 | facing << 14);
}
