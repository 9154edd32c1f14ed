#version 330 core
// fill.frag: clears a rectangle. Integer targets can be cleared in no other way, and a software
// rasteriser does this faster than a scissored clear.

uniform vec4 color;

layout(location = 0) out vec4 out_color;
layout(location = 1) out uvec4 out_first_mark;
layout(location = 2) out uvec4 out_second_mark;

void main() {
    out_color = color;
    out_first_mark = uvec4(0u);
    out_second_mark = uvec4(0u);
}
