#version 330 core
// viewer_stroke.vert: a quad around each segment of an overlay. Pairs with viewer_stroke.frag.

uniform vec2 size; // of the window

in vec4 ends; // in pixels from the top left
in vec4 color;
in float width;

out vec2 place; // pixels along the segment from its middle, and across it
flat out vec2 reach; // half the length, and half the width
flat out vec4 ink;

void main() {
    vec2 run = ends.zw - ends.xy;
    vec2 along = length(run) > 1e-4 ? normalize(run) : vec2(1.0, 0.0);
    reach = 0.5 * vec2(length(run), width);
    place = (vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0) * (vec2(reach.x, 0.0) + reach.y + 1.0);
    ink = color;
    vec2 pixel = 0.5 * (ends.xy + ends.zw) + along * place.x + vec2(-along.y, along.x) * place.y;
    gl_Position = vec4((pixel / size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
