#version 330 core
// board.frag: one texel of a picture, at the depth that Billboards.heights describes.
//
// The art-space point is the same for every picture on a pixel, so tiles that fit leave no seam.
//
// PAINT: colour only, for a map's tiles and for labels, which have an order of their own.
// VEIL:  only where an opaque shape was drawn, or only where none was: for a tile's soft pixels.
// CUTOUT: texels are opaque or clear, and the first picture on a pixel keeps it. The depth buffer
//        only notes which pixels are taken, so that a rasteriser skips those early.
// HIDES: the scene's depth is in `under_depth`, and not in the target.
// MOVED: the picture goes to a place of its own on a sheet, whose red and blue are swapped.

#include "stage.glsl"
#ifdef HIDES
uniform sampler2D under_depth;
#endif
#if defined PAINT || defined CUTOUT
out vec4 out_color;
#else
#include "emit.glsl"
#endif

flat in vec4 v_to_texel;
flat in vec4 v_slot;
flat in vec4 v_tint;
flat in vec4 v_near;
flat in vec4 v_far;
flat in vec4 v_limits;
flat in vec4 v_to_art;
flat in uint v_order;
#ifdef MOVED
flat in vec2 v_shift;
#endif

uniform sampler2D atlas;
#ifdef VEIL
uniform usampler2D under_order;
uniform bool on_opaque;
#endif

void main() {
    vec2 pixel = gl_FragCoord.xy;
#ifdef MOVED
    pixel -= v_shift;
#endif
    vec2 art = (pixel - v_to_art.xy) * v_to_art.zw - vec2(v_near.w, v_far.w);
    vec2 texel = vec2(dot(v_to_texel.xy, art), dot(v_to_texel.zw, art));
    bool hit = texel.x >= 0.0 && texel.y >= 0.0 && texel.x < v_slot.z && texel.y < v_slot.w;
    vec4 color = texelFetch(atlas, ivec2(v_slot.xy) + ivec2(hit ? texel : vec2(0.0)), 0) * v_tint;
#ifdef MOVED
    color = color.bgra;
#endif
#ifdef PAINT
    color.a = hit ? color.a : 0.0;
    out_color = vec4(color.rgb * color.a, color.a);
#else
    hit = hit && color.a >= v_limits.x && color.a <= v_limits.y;
#ifdef VEIL
    hit = hit && (texelFetch(under_order, ivec2(pixel), 0).x != 0u) == on_opaque;
#endif
    vec3 steps = axis_steps(pixel - anchor_pixel);
    vec3 near = v_near.xyz + steps;
    float entry = least(near), depth = min(max(entry, greatest(v_far.xyz + steps)), v_limits.z);
#ifdef HIDES
    float under = texelFetch(under_depth, ivec2(pixel), 0).x;
    hit = hit && depth_base - (depth + 0.25) * DEPTH_UNIT <= under;
#endif
#ifdef CUTOUT
    if (!hit) discard;
    out_color = color;
#else
    vec2 slope = depth == near.x ? wall_slopes.xz : depth == near.y ? wall_slopes.yw : vec2(0.0);
    color.a = hit ? color.a : 0.0;
    emit(hit, depth, slope, color, v_order, false);
#endif
#endif
}
