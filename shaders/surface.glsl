// surface.glsl: how a pixel's height and normal are stored, for styles and passes.

const uint SOLID = 0x80000000u;  // a face
const uint DRAWN = 0x40000000u;  // a face, or a line or a picture, which take no light

uvec2 pack_surface(float height, vec3 normal, bool is_face) {
    uvec3 bits = uvec3(ivec3(round(normal * 511.0)) + 511);
    uint flags = is_face ? SOLID | DRAWN : DRAWN;
    return uvec2(floatBitsToUint(height), flags | bits.x | bits.y << 10 | bits.z << 20);
}

float height_of(uvec2 surface) {
    return uintBitsToFloat(surface.x);
}

vec3 normal_of(uvec2 surface) {
    ivec3 bits = ivec3(uvec3(surface.y, surface.y >> 10, surface.y >> 20) & 1023u);
    return vec3(bits - 511) * (1.0 / 511.0);
}

bool is_solid(uvec2 surface) {
    return surface.y >= SOLID;
}
