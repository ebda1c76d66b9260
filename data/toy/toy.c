/* A small program to record profiles of: two workers, a recursion, and a stand-in for MPI. */
#include <pthread.h>
#include <stdlib.h>

static volatile double sink;
static long size;

#define SPIN(count) \
    for (long i = 0; i < (count)*size; i++) \
    sink += 1

static void poll_network(void)
{
    SPIN(2);
}
static void MPI_Wait(void)
{
    SPIN(1);
    poll_network();
}
static void smooth(void)
{
    SPIN(3);
}
static void descend(int depth)
{
    SPIN(1);
    if (depth)
        descend(depth - 1);
    else
        smooth();
}
static void odd(int n);
static void even(int n)
{
    SPIN(1);
    if (n)
        odd(n - 1);
}
static void odd(int n)
{
    SPIN(1);
    if (n)
        even(n - 1);
}
static void *work(void *unused)
{
    smooth();
    poll_network();
    return unused;
}

int main(int argc, char **argv)
{
    size = atol(argv[1]);
    pthread_t worker;
    if (argc > 2)
        pthread_create(&worker, NULL, work, NULL);
    descend(2);
    even(3);
    MPI_Wait();
    if (argc > 2)
        pthread_join(worker, NULL);
    return 0;
}
