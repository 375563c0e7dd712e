// Stands for a driver that the machine has.
#include <stdio.h>

int cuDriverGetVersion(int *version) { return *version = 1, 0; }
void report(void) { puts("the other driver"); }
