#version 330 core
// paste.vert: one corner of a rectangle that is copied from a sheet. Pairs with paste.frag.

in vec2 pixel;
in vec2 texel;

uniform vec4 pixel_to_clip;  // scale, then offset
uniform vec2 sheet_size;

out vec2 v_place;

void main() {
    gl_Position = vec4(pixel * pixel_to_clip.xy + pixel_to_clip.zw, 0.0, 1.0);
    v_place = texel / sheet_size;
}
