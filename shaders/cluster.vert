#version 330 core
// cluster.vert: four neighbouring opaque cells as one square point. Pairs with cluster.frag.
//
// From far out, a software rasteriser spends more on setting up a point than on its pixels.

#include "stage.glsl"
#include "light.glsl"
#include "points.glsl"

in vec4 cell_0;  // x, y, bottom and top
in vec4 cell_1;
in vec4 cell_2;
in vec4 cell_3;
in uvec4 colors;  // with the exposed sides in place of alpha
in uint order;
in vec3 shading;

flat out vec4 v_near[3];  // for each axis, the four cells' planes
flat out vec4 v_far[3];
flat out uvec4 v_colors;
flat out vec3 v_shades;  // of the x, y and z faces
flat out uint v_order;

void main() {
    pass_on_stage();
    vec4 cells[4] = vec4[](cell_0, cell_1, cell_2, cell_3);
    vec4 whole = vec4(ENDLESS, ENDLESS, -ENDLESS, -ENDLESS);
    for (int i = 0; i < 4; i++) {
        vec3 low = cells[i].xyz, high = cells[i].xyw + vec3(1, 1, 0);
        place_box(low, high);
        vec4 extent = extent_of(low, high, exposed_axes(colors[i] >> 24));
        whole = vec4(min(whole.xy, extent.xy), max(whole.zw, extent.zw));
        vec3 near = axis_depths(near_corner(low, high)), far = axis_depths(far_corner(low, high));
        for (int axis = 0; axis < 3; axis++) v_near[axis][i] = near[axis], v_far[axis][i] = far[axis];
    }
    cover(whole, vec2(0.0));
    mat3 faces = mat3(sign(toward.x), 0, 0, 0, sign(toward.y), 0, 0, 0, 1);
    for (int axis = 0; axis < 3; axis++) v_shades[axis] = shade_of(faces[axis], shading);
    v_colors = colors;
    v_order = order;
}
