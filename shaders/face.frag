#version 330 core
// face.frag: the depth of a face, which is the farthest of its solid's front planes.
//
// CUT:   leave out what is above the cutaway; other faces are cut before they get here.
// PAINT: colour only, for faces that come in an order that is right by itself.

#include "stage.glsl"
#ifdef PAINT
out vec4 out_color;
#else
#include "emit.glsl"
#endif

flat in vec4 v_color;
flat in uint v_order;
flat in vec2 v_slope;
#ifdef SLANTED
flat in vec3 v_planes[4];
#else
flat in vec3 v_near;
#endif
#ifdef PLACED
flat in uint v_number;
uniform float lift;  // in slacks
#endif

void main() {
#ifdef PAINT
    out_color = v_color;
#else
    vec2 pixel = gl_FragCoord.xy - anchor_pixel;
#ifdef SLANTED
    float depth = min(
        min(depth_at(v_planes[0], pixel), depth_at(v_planes[1], pixel)),
        min(depth_at(v_planes[2], pixel), depth_at(v_planes[3], pixel))
    );
#else
    float depth = least(v_near + axis_steps(pixel));
#endif
    bool hit = true;
#ifdef CUT
    hit = depth <= cut * depth_scale + 2.0 * axis_slack.z;
#endif
#ifdef PLACED
    depth += lift * slack(v_slope);
    face_number = v_number;
    looseness = lift == 0.0 ? 0u : LOOSE;
#endif
    emit(hit, depth, v_slope, v_color, v_order, true);
#endif
}
