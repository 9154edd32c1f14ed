#version 330 core
// finish.frag: the finished pixel, with straight alpha, from the samples under it.
//
// STRAIGHT:    the base is not premultiplied.
// FILM:        translucent things were blended in a layer of their own, premultiplied.
// LABELS:      so were labels, at the finished size.
// SUPERSAMPLE: each pixel has 2x2 samples. Averaging them premultiplied leaves no dark rim.
// LIT:         the base is darkened as relief.glsl says.

#ifdef LIT
#include "relief.glsl"
#endif

uniform sampler2D base;
uniform sampler2D film;
uniform sampler2D labels;
uniform vec2 label_origin;
uniform vec2 origin;   // the pixel at which the samples begin
uniform float density; // drawn pixels for a finished one

out vec4 out_color;

vec4 sample_at(ivec2 place) {
    vec4 color = texelFetch(base, place, 0);
#ifdef STRAIGHT
    color.rgb *= color.a;
#endif
#ifdef LIT
    color.rgb *= light_at(place);
#endif
#ifdef FILM
    vec4 over = texelFetch(film, place, 0);
    color = over + color * (1.0 - over.a);
#endif
    return color;
}

void main() {
    ivec2 place = ivec2((gl_FragCoord.xy - origin) * density);
#ifdef SUPERSAMPLE
    place *= 2;
    vec4 color = 0.25 * (sample_at(place) + sample_at(place + ivec2(1, 0))
        + sample_at(place + ivec2(0, 1)) + sample_at(place + ivec2(1, 1)));
#else
    vec4 color = sample_at(place);
#endif
#ifdef LABELS
    vec4 label = texelFetch(labels, ivec2(gl_FragCoord.xy - label_origin), 0);
    color = label + color * (1.0 - label.a);
#endif
    out_color = color.a < 0.5 / 255.0 ? vec4(0.0) : vec4(color.rgb / color.a, color.a);
}
