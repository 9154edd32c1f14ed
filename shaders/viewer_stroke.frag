#version 330 core
// viewer_stroke.frag: a smooth line with round caps, in straight alpha.

in vec2 place;
flat in vec2 reach;
flat in vec4 ink;

out vec4 out_color;

void main() {
    float away = length(vec2(max(abs(place.x) - reach.x, 0.0), place.y));
    out_color = vec4(ink.rgb, ink.a * clamp(reach.y + 0.5 - away, 0.0, 1.0));
}
