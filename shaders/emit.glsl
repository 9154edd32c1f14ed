// emit.glsl: the end of every fragment shader that draws a shape.
//
// TIES:  the shape goes over a finished layer, whose `order` settles shared planes.
// BLEND: write premultiplied colour, for ONE, ONE_MINUS_SRC_ALPHA.
// SLAB:  leave out what is nearer than this slab of depth.
// BEHIND: keep only what is behind the nearest soft pixel of a map.
// ORDER: also write the shape's order.
// SURFACE: also write its height and normal.
// PEEL:  keep only what is behind the layer peeled last, while enough light gets through to it.

#include "surface.glsl"

layout(location = 0) out vec4 out_color;
#ifdef ORDER
layout(location = 1) out uint out_order;
#endif
#if defined SURFACE && defined ORDER
layout(location = 2) out uvec2 out_surface;
#elif defined SURFACE
layout(location = 1) out uvec2 out_surface;
#endif
#ifdef TIES
uniform usampler2D under_order;
uniform float tie_weight;  // in slacks: how far apart two faces may be and still share a plane
#endif
#ifdef BEHIND
uniform sampler2D veil_depth;
#endif
#ifdef PEEL
uniform sampler2D under_depth;
uniform usampler2D peeled;
uniform bool is_first_layer;
layout(location = 1) out uvec4 out_peeled;
#endif

uint face_number = 0u;  // within a model, whose faces all have one order
uint looseness = 0u;
const uint LOOSE = 0x80000000u;  // marks a face whose depth may be off by a rounding error

vec3 normal_from(vec2 slope) {
    vec2 rise = vec2(dot(slope, v_rises.xy), dot(slope, v_rises.zw));
    return normalize(vec3(-rise, 1.0 + dot(rise, v_height.xy)));
}

// `slope` is the step in depth for a pixel right and down. A miss gets a depth that fails the
// test, which costs a software rasteriser less than `discard`.
void emit(bool hit, float depth, vec2 slope, vec4 color, uint order, bool is_face) {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float tested = depth;
#ifdef TIES
    uint under = texelFetch(under_order, pixel, 0).x;
    float margin = max(tie_weight, under >= LOOSE ? 2.0 : 0.0) * slack(slope);
    if (is_face) tested += order >= (under & ~LOOSE) ? margin : -margin - 1.0;
#endif
    float window = depth_base - tested * DEPTH_UNIT;
#ifdef SLAB
    hit = hit && window >= 0.0;
#endif
#ifdef BEHIND
    hit = hit && window - 0.25 * DEPTH_UNIT > texelFetch(veil_depth, pixel, 0).x;
#endif
#ifdef PEEL
    uvec4 last = texelFetch(peeled, pixel, 0);
    float last_depth = uintBitsToFloat(last.x);
    float light = is_first_layer ? 1.0 : uintBitsToFloat(last.w);
    bool earlier = order < last.y || (order == last.y && face_number < last.z);
    bool behind = depth < last_depth || (depth == last_depth && earlier);
    hit = hit && window <= texelFetch(under_depth, pixel, 0).x
        && (is_first_layer || (light > 1.0 / 1024.0 && behind));
    out_peeled = uvec4(floatBitsToUint(depth), order, face_number, floatBitsToUint(light - light * color.a));
    window = depth_base - depth * DEPTH_UNIT;
#endif
#ifdef BLEND
    color.rgb = min(color.rgb, 1.0) * color.a;
#endif
#ifdef ORDER
    out_order = order | looseness;
#endif
#ifdef SURFACE
    out_surface = pack_surface(depth * v_height.z + v_height.w, normal_from(slope), is_face);
#endif
    out_color = color;
    gl_FragDepth = hit ? window : 1.0;
}
