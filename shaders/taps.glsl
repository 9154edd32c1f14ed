// taps.glsl: the places at which a lighting pass looks around a sample.
//
// With SUPERSAMPLE each of a pixel's four samples takes a quarter of the taps, and averaging the
// samples sums them. So anti-aliased light costs about what plain light does.

#ifdef SUPERSAMPLE
const int SAMPLES = 2;
#else
const int SAMPLES = 1;
#endif
const int QUARTERS = 4 / (SAMPLES * SAMPLES);

// Tap `i` of `count` on a spiral in the unit disc, turned by a right angle for each quarter.
vec2 tap(int i, int count, int quarter, ivec2 place) {
    quarter += SAMPLES == 2 ? (place.x & 1) + 2 * (place.y & 1) : 0;
    float angle = float(i) * 2.39996323;
    vec2 spoke = vec2(cos(angle), sin(angle));
    spoke = (quarter & 1) == 1 ? vec2(-spoke.y, spoke.x) : spoke;
    spoke = quarter >= 2 ? -spoke : spoke;
    return spoke * (float(i) + (float(quarter) + 1.0) * 0.25) / float(count);
}
