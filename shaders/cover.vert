#version 330 core
// cover.vert: one triangle over the whole target, at the far plane. The scissor crops it.

#ifdef LIT
#include "lighting.glsl"
#endif

void main() {
#ifdef LIT
    light = given;
#endif
    gl_Position = vec4((gl_VertexID & 1) * 4 - 1, (gl_VertexID & 2) * 2 - 1, 1.0 - 2.0 / 8388608.0, 1.0);
}
