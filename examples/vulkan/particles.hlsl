// A DirectCompute shader for cs_5_0. It moves particles, keeps those that stay in the box, and counts them by height.

struct Particle {
    float2 position;
    float2 velocity;
};

cbuffer Step : register(b0) {
    uint count;
    float seconds;
};
StructuredBuffer<Particle> particles : register(t1);
// One count for each band of the box, and then the highest speed.
RWByteAddressBuffer totals : register(u2);
// Vulkan has no hidden counters: the compiler gives this one's the next binding.
AppendStructuredBuffer<Particle> survivors : register(u3);

static const uint BANDS = 8;
groupshared uint in_band[BANDS];

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint thread : SV_GroupIndex) {
    if (thread < BANDS) in_band[thread] = 0;
    GroupMemoryBarrierWithGroupSync();

    if (id.x < count) {
        Particle moved = particles[id.x];
        moved.position += seconds * moved.velocity;
        if (all(moved.position >= 0) && all(moved.position < 1)) {
            survivors.Append(moved);
            InterlockedAdd(in_band[uint(moved.position.y * BANDS)], 1);
            // Floats that are not negative compare as their bits do.
            uint before;
            totals.InterlockedMax(4 * BANDS, asuint(abs(moved.velocity.x) + abs(moved.velocity.y)), before);
        }
    }
    GroupMemoryBarrierWithGroupSync();

    uint before;
    if (thread < BANDS) totals.InterlockedAdd(4 * thread, in_band[thread], before);
}
