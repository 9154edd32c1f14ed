// stage.glsl: the view, and depth along its rays. Filled in by isogl/gl/stage.py.
//
// Positions are in tiles, relative to an anchor near the view. "Depth" is world z, in whole units
// of the depth buffer: it rises toward the viewer, and a pan does not change it.
//
// A plane's depth is computed from the pixel, never interpolated from corners. Two faces in one
// plane therefore get the very same depth, and the one drawn later shows, without speckle. Each
// product is rounded so that no compiler can fuse it one way here and another way there.

layout(std140) uniform Stage {
    mat4 to_clip;
    vec4 to_pixels;      // the screen steps, xy and zw, for one tile along x and y
    vec4 to_ground;      // the ground steps, xy and zw, for one pixel right and down
    vec4 pixel_to_clip;  // scale, then offset
    vec4 wall_slopes;    // the depth steps of the x and y planes: xy to the right, zw downward
    vec4 turn;           // the viewer's x and y axes, in which the light is fixed
    vec3 toward;         // the rays' direction toward the viewer, with z = 1
    float depth_scale;   // depth units for a tile of height
    vec3 axis_scale;     // depth units for a tile's move of the x, y and z planes
    float depth_base;    // the window depth of the anchor
    vec3 axis_slack;     // more than the rounding error in the depth of those planes
    float pixel_slack;   // the same, as a distance on the screen
    vec3 growth;         // in tiles: closes the cracks that snapped vertices leave
    float cut;           // the height of the cutaway
    vec2 anchor_pixel;
    float anchor_height;
    float lattice;       // positions are multiples of this, so that equal ones stay equal
};

// What every pixel needs comes through the vertex stage, since a software rasteriser reads a
// uniform several times more slowly than a flat input.
#ifdef VERTEX
flat out vec4 v_wall_slopes;
flat out vec3 v_anchor;
flat out vec4 v_rises;   // `to_pixels`, for a unit of depth
flat out vec4 v_height;  // `toward.xy`, then the scale and the offset from depth to height

void pass_on_stage() {
    v_wall_slopes = wall_slopes;
    v_anchor = vec3(anchor_pixel, depth_base);
    v_rises = to_pixels / depth_scale;
    v_height = vec4(toward.xy, 1.0 / depth_scale, anchor_height);
}
#else
flat in vec4 v_wall_slopes;
flat in vec3 v_anchor;
flat in vec4 v_rises;
flat in vec4 v_height;
#define wall_slopes v_wall_slopes
#define anchor_pixel v_anchor.xy
#define depth_base v_anchor.z
#endif

const float DEPTH_UNIT = 1.0 / 8388608.0;
const float ENDLESS = 1e30;

// The x, y and z planes through a point, as their depths at the anchor's pixel.
vec3 axis_depths(vec3 point) {
    return round(point * axis_scale);
}

vec3 near_corner(vec3 low, vec3 high) {
    return mix(low, high, greaterThan(toward, vec3(0.0)));
}

vec3 far_corner(vec3 low, vec3 high) {
    return mix(high, low, greaterThan(toward, vec3(0.0)));
}

// How squarely a plane faces the viewer. One seen exactly edge on leans a little.
float facing(vec3 normal) {
    float product = dot(normal, toward);
    return product == 0.0 ? 1e-14 : product;
}

// The plane dot(normal, p) = offset, as its two depth steps and its depth at the anchor's pixel.
vec3 depth_plane(vec3 normal, float offset) {
    bool on_axis = dot(abs(normal), vec3(1.0)) == 1.0 && dot(normal, normal) == 1.0;
    float scale = on_axis ? dot(normal, axis_scale) : depth_scale / facing(normal);
    vec2 slope = vec2(dot(normal.xy, to_ground.xy), dot(normal.xy, to_ground.zw)) * -scale;
    return vec3(slope, round(offset * scale));
}

float depth_at(vec3 plane, vec2 pixel) {
    return plane.z + (round(plane.x * pixel.x) + round(plane.y * pixel.y));
}

// What a pixel adds to `axis_depths`.
vec3 axis_steps(vec2 pixel) {
    return vec3(round(wall_slopes.xy * pixel.x) + round(wall_slopes.zw * pixel.y), 0.0);
}

float slack(vec2 slope) {
    return (abs(slope.x) + abs(slope.y)) * pixel_slack + axis_slack.z;
}

float least(vec3 v) {
    return min(v.x, min(v.y, v.z));
}

float greatest(vec3 v) {
    return max(v.x, max(v.y, v.z));
}
