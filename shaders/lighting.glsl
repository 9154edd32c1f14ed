// lighting.glsl: what isogl/gl/lighting.py tells the passes that find and apply light.

struct Lighting {
    vec4 to_ground;      // the ground steps, xy and zw, for one pixel right and down
    vec3 toward;
    float pixel_height;  // the height that rises by one pixel
    vec3 strengths;      // of outlines, occlusion and shadows
    float radius;        // of the occlusion, in pixels
    vec3 sun;            // toward it, with z = 1
    float per_reach;     // 1 / the occlusion's reach in tiles
    ivec2 phase;         // fixes the blocks of taps to the world, so that a pan moves them along
    vec2 band;           // the heights of the pixels that this pass is for
    vec2 sun_heights;    // the heights at depth 1 and at depth 0
    vec2 sun_offset;     // from a pixel at the band's foot to its texel
    vec2 lean;           // pixels for a tile of height
};

// It comes through the vertex stage, for the reason that stage.glsl gives.
#ifdef VERTEX
uniform Lighting given;
flat out Lighting light;
#else
flat in Lighting light;
#endif
