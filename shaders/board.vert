#version 330 core
// board.vert: one corner of the pixels that a sprite, a tile or a label may paint.
// Pairs with board.frag.

#include "stage.glsl"
#include "light.glsl"

in vec4 extent;    // left, top, right and bottom, in pixels
in vec2 corner;    // the picture's top left in art space
in vec4 to_texel;  // the rows of the matrix from art space to texels
in vec4 slot;      // x, y, width and height in the atlas
in vec3 low;       // the box that it stands for
in vec3 high;
in float ceiling;
in uint color;
in uint order;

// In slacks: how far the box's front, its back, and a flat picture are moved toward the viewer.
// They settle a picture against a face, or another kind of picture, in the same plane.
uniform vec3 biases;
uniform vec4 to_art;  // the pixel of art space's origin, then art units for a pixel
uniform vec2 alphas;  // the least and the greatest alpha that is drawn

#ifdef MOVED
in vec2 shift;  // from a pixel of the picture to its place in the target
uniform vec4 moved_to_clip;
flat out vec2 v_shift;
#endif

flat out vec4 v_to_texel;
flat out vec4 v_slot;
flat out vec4 v_tint;
flat out vec4 v_near;  // w: the corner's x
flat out vec4 v_far;   // w: its y
flat out vec4 v_limits;  // the alphas, and the greatest depth
flat out vec4 v_to_art;
flat out uint v_order;

void main() {
    int at = gl_VertexID & 3;
    vec2 place = vec2(at == 1 || at == 2 ? extent.z : extent.x, at < 2 ? extent.y : extent.w);
#ifdef MOVED
    gl_Position = vec4((place + shift) * moved_to_clip.xy + moved_to_clip.zw, 0.0, 1.0);
    v_shift = shift;
#else
    gl_Position = vec4(place * pixel_to_clip.xy + pixel_to_clip.zw, 0.0, 1.0);
#endif
    vec3 near = axis_depths(near_corner(low, high)) + biases.x * axis_slack;
    vec3 far = axis_depths(far_corner(low, high));
    if (low.z == high.z) {
        near = vec3(-ENDLESS);
        far = vec3(near.xy, far.z + biases.z * axis_slack.z);
    } else {
        far += biases.y * axis_slack;
    }
    v_near = vec4(near, corner.x);
    v_far = vec4(far, corner.y);
    v_limits = vec4(alphas, ceiling * depth_scale, 0.0);
    v_to_art = to_art;
    pass_on_stage();
    v_to_texel = to_texel;
    v_slot = slot;
    v_tint = channels(color) / 255.0;
    v_order = order;
}
