// points.glsl: boxes as square points. What speck.vert and cluster.vert share.
//
// SNAPPED: cells are not whole steps of the lattice, so their corners are rounded to it here.

// A grid's cells are placed here: the whole cells first, so that no precision is lost.
uniform vec3 whole_cells;
uniform vec3 cell_size;
uniform vec3 remainder;
uniform vec4 region;
uniform float part_size;

void place_box(inout vec3 low, inout vec3 high) {
    low = (low + whole_cells) * cell_size + remainder;
    high = (high + whole_cells) * cell_size + remainder;
#ifdef SNAPPED
    low = round(low / lattice) * lattice;
    high = round(high / lattice) * lattice;
#endif
    // A top that was cut before it came here is a rounding error from the cut.
    high.z = max(high.z > cut - 2.0 * lattice ? cut : high.z, low.z);
}

// A bit for each axis along which a face is exposed.
uint exposed_axes(uint sides) {
    return (sides | sides >> 3) & 7u;
}

// Left, top, right and bottom. A cell with one exposed face needs only that face's pixels.
vec4 extent_of(vec3 low, vec3 high, uint axes) {
    vec3 half_size = (high - low) * 0.5 * vec3(notEqual(uvec3(axes), uvec3(1u, 2u, 4u)));
    vec2 centre = (to_clip * vec4(near_corner(low, high) - sign(toward) * half_size, 1.0)).xy;
    centre = (centre - pixel_to_clip.zw) / pixel_to_clip.xy;
    vec2 reach = abs(to_pixels.xy) * half_size.x + abs(to_pixels.zw) * half_size.y
        + abs(to_pixels.xy * toward.x + to_pixels.zw * toward.y) * half_size.z + 0.01;
    return vec4(centre - reach, centre + reach);
}

// Make the point cover one square of an extent: `part` is its column and row.
void cover(vec4 extent, vec2 part) {
    vec2 first = max(ceil(extent.xy - 0.5), region.xy) + part * part_size;
    vec2 count = min(min(floor(extent.zw + 0.5), region.zw) - first, part_size);
    float size = max(count.x, count.y);
    bool covers = min(count.x, count.y) > 0.0;
    // A software rasteriser shades blocks of 4x4 pixels, so the square slides to touch fewer.
    first = max(first - (size - count) * step(part, vec2(0.0)), floor(first * 0.25) * 4.0);
    gl_PointSize = covers ? size : 1.0;
    vec2 place = covers ? first + size * 0.5 : vec2(-8.0);
    gl_Position = vec4(place * pixel_to_clip.xy + pixel_to_clip.zw, 0.0, 1.0);
}
