#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#include "expect.glsl"

layout(local_size_x = 100) in;

// Of the lanes from `first` up to `end` whose numbers are multiples of `step`.
int sum_of(int first, int end, int step) {
    int sum = 0;
    for (int lane = first; lane < end; lane++) sum += lane % step == 0 ? lane : 0;
    return sum;
}

void among_multiples(int lane, int size, int step) {
    int last = (size - 1) / step * step;
    uvec4 ballot = subgroupBallot(true);
    EXPECT(subgroupAdd(lane) == sum_of(0, size, step) && subgroupMax(double(lane)) == last && subgroupMin(-lane) == -last);
    EXPECT(subgroupInclusiveAdd(lane) == sum_of(0, lane + 1, step) && subgroupExclusiveAdd(vec2(lane)).y == sum_of(0, lane, step));
    EXPECT(subgroupExclusiveMin(lane) == (lane == 0 ? 0x7FFFFFFF : 0) && subgroupExclusiveMul(-1) == 1 - lane / step % 2 * 2);
    EXPECT(subgroupClusteredAdd(lane, 4) == sum_of(lane & ~3, min((lane | 3) + 1, size), step) && subgroupOr(lane == last));
    EXPECT(subgroupBallotBitCount(ballot) == last / step + 1 && subgroupBallotExclusiveBitCount(ballot) == lane / step);
    EXPECT(subgroupBallotFindMSB(ballot) == last && subgroupInverseBallot(ballot) && subgroupBallotBitExtract(ballot, 1) == (step == 1));
    EXPECT(subgroupAllEqual(lane % step) && subgroupAny(lane == last) && !subgroupAll(lane < last) && subgroupElect() == (lane == 0));
}

int sum_of_alike(int key, int value) {
    for (;;)
        if (subgroupBroadcastFirst(key) == key) return subgroupAdd(value);
}

void main() {
    int width = int(gl_SubgroupSize), own = n[gl_LocalInvocationIndex], lane = own % width, size = min(100 - (own - lane), width);
    EXPECT(gl_SubgroupInvocationID == lane && gl_SubgroupID == own / width && gl_NumSubgroups == 100 / width + 1);
    EXPECT(subgroupBallotBitCount(gl_SubgroupLeMask) == lane + 1 && subgroupBallotFindLSB(gl_SubgroupGeMask) == lane);
    int below = subgroupShuffleUp(lane, 1), above = subgroupShuffleDown(lane, 2);
    EXPECT((lane == 0 || below == lane - 1) && (lane + 2 >= size || above == lane + 2) && subgroupShuffleXor(lane, 3) == (lane ^ 3));
    EXPECT(subgroupShuffle(dvec2(own), size - 1).y == own - lane + size - 1 && subgroupBroadcast(lane == 2, 2));
    EXPECT(subgroupQuadBroadcast(lane, 2) == (lane & ~3) + 2 && subgroupQuadSwapVertical(lane) == (lane ^ 2));
    among_multiples(lane, size, 1);
    if (lane % 3 == 0) among_multiples(lane, size, 3);

    // Lanes that leave a loop in different trips take no part in each other's sums.
    int count;
    for (;;) {
        if (subgroupBroadcastFirst(lane % 4) == lane % 4) {
            count = subgroupAdd(1);
            break;
        }
    }
    EXPECT(count == size / 4 && sum_of_alike(lane % 2, 1) == size / 2 && subgroupAdd(1) == size);
}
