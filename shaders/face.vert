#version 330 core
// face.vert: one corner of a solid's face. Pairs with face.frag.
//
// A face is grown a little, so that none that touch leave a crack. Past its edges it falls away
// along its solid's other planes, so that a buried face never shows between its neighbours.
//
// SLANTED: some faces are not along the axes.
// PLACED:  the faces are a model's, and each instance has a transform. Implies SLANTED.

#include "stage.glsl"
#include "light.glsl"

in vec3 corner;
in vec3 low;  // the solid's box
in vec3 high;
in vec3 normal;
in uint color;
in uint order;
#ifdef SLANTED
in vec4 slant;  // the face's own plane, or its solid's ramp, or zeros
#endif
#ifdef PLACED
in vec3 lighting;
in vec3 shading;
in vec4 row_x;  // the transform
in vec4 row_y;
in vec4 row_z;
in vec4 across_x;  // the world normal of the model's x planes, and the distance between them
in vec4 across_y;
in vec4 across_z;
flat out uint v_number;
#else
in float shade;
#endif

flat out vec4 v_color;
flat out uint v_order;
flat out vec2 v_slope;
#ifdef SLANTED
flat out vec3 v_planes[4];

vec3 front_plane(vec3 plane_normal, float offset, bool own) {
    vec3 plane = depth_plane(plane_normal, offset);
    if (own) v_slope = plane.xy;
#ifdef PLACED
    plane.z -= own ? 0.0 : slack(plane.xy);
#else
    plane.z -= own ? 0.0 : 1.0;
#endif
    return dot(plane_normal, toward) > 0.0 ? plane : vec3(0.0, 0.0, ENDLESS);
}

vec3 box_plane(int axis, vec4 across, vec3 origin) {
    bool ahead = dot(across.xyz, toward) > 0.0;
    float offset = (ahead ? high[axis] : low[axis]) * across.w + dot(across.xyz, origin);
    offset = round(offset / lattice) * lattice;
    bool own = abs(normal[axis]) == 1.0;
    return front_plane(ahead ? across.xyz : -across.xyz, ahead ? offset : -offset, own);
}
#else
flat out vec3 v_near;
#endif

void main() {
    pass_on_stage();
    vec3 outward = sign(corner * 2.0 - low - high);
#ifdef BLEND
    outward = vec3(0.0);  // an overlap would blend twice
#endif
    v_order = order;
    v_slope = vec2(0.0);
#ifdef SLANTED
    // A slanted solid's faces grow together, and so keep their shared corners.
    if (slant.xyz == vec3(0.0)) outward *= 1.0 - abs(normal);
#ifdef PLACED
    v_number = uint(gl_VertexID >> 2);
    vec3 origin = vec3(row_x.w, row_y.w, row_z.w);
    vec3 spacing = vec3(across_x.w, across_y.w, across_z.w);
    mat3 to_normal = mat3(across_x.xyz / spacing.x, across_y.xyz / spacing.y, across_z.xyz / spacing.z);
    vec4 local = vec4(corner + outward * least(growth) / spacing, 1.0);
    bool seen = dot(to_normal * normal, toward) > 0.0;
    vec3 position = seen ? vec3(dot(row_x, local), dot(row_y, local), dot(row_z, local)) : origin;
    float shade = shade_of(normalize(to_normal * lighting), shading);
#else
    const vec4 across_x = vec4(1, 0, 0, 1), across_y = vec4(0, 1, 0, 1), across_z = vec4(0, 0, 1, 1);
    const vec3 origin = vec3(0.0);
    const mat3 to_normal = mat3(1.0);
    vec3 position = corner + outward * growth;
#endif
    vec3 slant_normal = to_normal * slant.xyz;
    v_planes[0] = box_plane(0, across_x, origin);
    v_planes[1] = box_plane(1, across_y, origin);
    v_planes[2] = box_plane(2, across_z, origin);
    v_planes[3] = front_plane(slant_normal, slant.w + dot(slant_normal, origin), slant.xyz == normal);
#else
    vec3 others = 1.0 - abs(normal);
    vec3 position = corner + outward * others * growth;
    v_near = axis_depths(near_corner(low, high)) - others;
    v_slope = vec2(dot(wall_slopes.xy, abs(normal.xy)), dot(wall_slopes.zw, abs(normal.xy)));
#endif
    v_color = shaded(channels(color), shade);
    gl_Position = vec4((to_clip * vec4(position, 1.0)).xy, 0.0, 1.0);
}
