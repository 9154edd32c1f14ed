// light.glsl: a face's colour. isogl/geometry/light.py does the same on the CPU.

// `shading` is (top, left, right), and `direction` is the unit vector by which the face is lit.
float shade_of(vec3 direction, vec3 shading) {
    vec3 seen = vec3(dot(direction.xy, turn.xy), dot(direction.xy, turn.zw), direction.z);
    vec3 front = max(seen, 0.0), back = min(seen, 0.0);
    vec3 behind = vec3(shading.x + shading.y, shading.y + shading.z, shading.z * 1.5) * 0.5;
    return dot(front * front, shading.zyx) + dot(back * back, behind);
}

// Channels from 0 to 255.
vec4 channels(uint color) {
    return vec4(ivec4(uvec4(color, color >> 8, color >> 16, color >> 24) & 255u));
}

vec3 shaded_channels(vec3 rgb, float shade) {
    return floor(rgb * shade + 0.5001);
}

vec4 shaded(vec4 color, float shade) {
    return vec4(shaded_channels(color.rgb, shade), color.a) * (1.0 / 255.0);
}
