#version 330 core
// copy.frag: the same pixel of another target, for blending one layer onto another.

uniform sampler2D layer;

out vec4 out_color;

void main() {
    out_color = texelFetch(layer, ivec2(gl_FragCoord.xy), 0);
}
