#version 330 core
// viewer_image.vert: an image as one parallelogram. Pairs with viewer_image.frag.

uniform mat3x2 to_clip; // from the image's unit square

out vec2 place;

void main() {
    place = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(to_clip * vec3(place, 1.0), 0.0, 1.0);
}
