#version 330 core
// viewer_draft.frag: a stand-in for a view, resampled from earlier pictures.
//
// RECENT:   there is a picture of a view near this one, which is used wherever it reaches.
// OVERVIEW: there is a small picture of the whole scene, for the rest.

uniform sampler2D recent;
uniform sampler2D overview;
uniform mat3x2 to_recent; // from this view's pixels to the picture's unit square
uniform mat3x2 to_overview;
uniform vec4 background;

out vec4 out_color;

vec4 over(vec4 under, sampler2D picture, mat3x2 warp) {
    vec2 place = warp * vec3(gl_FragCoord.xy, 1.0);
    vec2 away = abs(place - 0.5);
    return max(away.x, away.y) < 0.5 ? texelFetch(picture, ivec2(place * vec2(textureSize(picture, 0))), 0) : under;
}

void main() {
    out_color = background;
#ifdef OVERVIEW
    out_color = over(out_color, overview, to_overview);
#endif
#ifdef RECENT
    out_color = over(out_color, recent, to_recent);
#endif
}
