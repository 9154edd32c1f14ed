#version 330 core
// paste.frag: a texel as it is. Anything more here loses Mesa's path for rectangles; see bgra.py.

uniform sampler2D sheet;

in vec2 v_place;

out vec4 out_color;

void main() {
    out_color = texture(sheet, v_place);
}
