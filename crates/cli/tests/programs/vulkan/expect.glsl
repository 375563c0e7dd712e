// Binding 0 lists the lines whose expectations fail, after a count of them and one of those that hold. Binding 1 counts
// from 0, so that the compiler cannot see the values.
layout(binding = 0) buffer Verdicts { uint failures, successes, lines[]; };
layout(binding = 1) readonly buffer Counting { int n[]; };

void expect(bool holds, uint line) {
    if (holds) atomicAdd(successes, 1);
    else lines[atomicAdd(failures, 1) % lines.length()] = line;
}

#define EXPECT(condition) expect(condition, __LINE__)
#define NEAR(a, b) EXPECT(distance(a, b) < 1e-5)
