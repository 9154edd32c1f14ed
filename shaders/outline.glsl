// outline.glsl: how much a sample is on the nearer side of a silhouette or a crease.

uvec2 surface_near(ivec2 place, ivec2 offset) {
    return texelFetch(surfaces, place + offset * SAMPLES, 0).xy;
}

bool is_apart(uvec2 here, uvec2 there, ivec2 offset) {
    vec3 normal = normal_of(here);
    float distance = abs(dot(step_to(here, there, vec2(offset)), normal));
    return distance > 0.25 * light.pixel_height || dot(normal, normal_of(there)) < 0.99;
}

float outlined(uvec2 here, ivec2 place) {
    const ivec2 NEXT[4] = ivec2[](ivec2(1, 0), ivec2(-1, 0), ivec2(0, 1), ivec2(0, -1));
    const ivec2 RING[6] = ivec2[](
        ivec2(3, 0), ivec2(-3, 0), ivec2(2, 3), ivec2(-2, 3), ivec2(2, -3), ivec2(-2, -3)
    );
    float drop = -1.0;  // to the farthest neighbour across an edge, in pixels
    uvec2 other = here;
    ivec2 to_other = ivec2(0);
    for (int i = 0; i < 4; i++) {
        uvec2 there = surface_near(place, NEXT[i]);
        float fall = (height_of(here) - height_of(there)) / light.pixel_height;
        // Of two pixels at one height, the upper or left one takes the line.
        bool is_nearer = fall > (NEXT[i].x + NEXT[i].y > 0 ? -0.05 : 0.05);
        bool is_edge = is_solid(there) && is_nearer && is_apart(here, there, NEXT[i]);
        fall = there.y == 0u ? 1e9 : is_edge ? fall : -1.0;
        if (fall > drop) drop = fall, other = there, to_other = NEXT[i];
    }
    if (drop == -1.0) return 0.0;
    // Among faces of a pixel or two every pixel is on a crease, and lines would only blacken them.
    float broad = 0.0;
    for (int i = 0; i < 6; i++) {
        uvec2 there = surface_near(place, RING[i]);
        bool is_third = is_apart(here, there, RING[i]) && is_apart(other, there, RING[i] - to_other);
        broad += float(!is_third);
    }
    return max(smoothstep(1.0, 4.0, broad), smoothstep(2.0, 8.0, drop));
}
