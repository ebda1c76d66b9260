/* Opens, reads and closes every file of a directory on all cores: the time that no reader can beat. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "loaders/io/listing.h"

int main(int argc, char **argv)
{
    g_autoptr(PmListing) listing = argc == 2 ? pm_listing_read(argv[1], NULL) : NULL;
    if (!listing) {
        fputs("usage: read_limit DIRECTORY\n", stderr);
        return 2;
    }
    /* In the order in which they were written, which is quicker than that of the listing. */
    size_t count = listing->names->len, bytes = 0;
    int directory = open(argv[1], O_RDONLY | O_DIRECTORY | O_CLOEXEC);
#pragma omp parallel for schedule(dynamic, 64) reduction(+ : bytes)
    for (size_t rank = 0; rank < count; rank++) {
        char name[64], buffer[1 << 16];
        g_snprintf(name, sizeof name, "profile.%zu.0.0", rank);
        int file = openat(directory, name, O_RDONLY | O_CLOEXEC);
        for (ssize_t got; (got = read(file, buffer, sizeof buffer)) > 0;)
            bytes += (size_t)got;
        close(file);
    }
    printf("%zu\n", bytes);
    return bytes == 0;
}
