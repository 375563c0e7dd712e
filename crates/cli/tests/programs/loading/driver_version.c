#include <stdio.h>

int cuDriverGetVersion(int *version);

int main(void) {
    int version = 0;
    cuDriverGetVersion(&version);
    return printf("CUDA %d\n", version / 1000), 0;
}
