#version 330 core
// line.vert: one corner of the rectangle around a line's capsule. Pairs with line.frag.

#include "stage.glsl"
#include "light.glsl"

in vec3 start;  // pixel x, pixel y, height
in vec3 end;
in float radius;
in float lift;
in uint color;
in uint order;

flat out vec4 v_start;  // w: the radius
flat out vec4 v_step;   // w: the lift
flat out vec4 v_color;
flat out uint v_order;

void main() {
    pass_on_stage();
    vec2 run = end.xy - start.xy;
    vec2 along = (length(run) > 1e-3 ? normalize(run) : vec2(1.0, 0.0)) * (radius + 0.05);
    int corner = gl_VertexID & 3;
    vec2 place = corner == 1 || corner == 2 ? end.xy + along : start.xy - along;
    place += vec2(-along.y, along.x) * (corner < 2 ? -1.0 : 1.0);
    gl_Position = vec4(place * pixel_to_clip.xy + pixel_to_clip.zw, 0.0, 1.0);
    v_start = vec4(start, radius);
    v_step = vec4(end - start, lift);
    v_color = channels(color) / 255.0;
    v_order = order;
}
