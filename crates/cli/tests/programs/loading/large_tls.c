// Thread-local storage of the size and kind that the thread sanitizer has.
#include <stdio.h>
#include <stdlib.h>

__attribute__((tls_model("initial-exec"))) __thread char block[800000];

void report(void) {
    block[sizeof block - 1] = 7;
    printf("%d, tunables %s\n", block[sizeof block - 1], getenv("GLIBC_TUNABLES"));
}
