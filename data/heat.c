/* heat: a 2-D halo-exchange mini-app with known performance structure, timed by TAU.
 * Compute is paced by nanosleep, so many ranks fit on a few cores; MPI waits are real.
 *
 * usage: heat [-s timesteps] [-t threads] [-v version] [-r] [-l] [-p] [-S]
 *   -r  regression: compute_flux takes 30% longer
 *   -l  leak 4096 bytes per timestep in refine_mesh
 *   -p  purge MPI start-up from the profile (it is slow on oversubscribed cores)
 *   -S  take a TAU snapshot after every timestep
 */
#include <TAU.h>
#include <errno.h>
#include <math.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    GRID = 1024,
    INPUT_VALUES = 150000,
    CHECKPOINT_EVERY = 5,
    MAX_THREADS = 16
};

/* Planted costs in seconds: per call, for the whole domain. */
static const double READ_INPUT = 0.32, STENCIL = 0.90, FLUX = 0.40, BOUNDARY = 0.08, REFINE = 0.18,
                    STATISTICS_PER_RANK = 0.0002, CHECKPOINT = 0.05;
/* The refined patch spans this range of both axes and holds this share of REFINE. */
static const double PATCH_LOW = 0.25, PATCH_HIGH = 0.625, PATCH_SHARE = 0.9;

/* TAU names a timer's group after the identifier it is given. */
static const TauGroup_t COMPUTE = TAU_USER, IO = TAU_USER, DRIVER = TAU_USER;
#define TIMED(routine, group, ...) \
    do { \
        TAU_PROFILE_TIMER(timer, #routine, "", group); \
        TAU_PROFILE_START(timer); \
        routine(__VA_ARGS__); \
        TAU_PROFILE_STOP(timer); \
    } while (0)

static int rank, ranks, dims[2], coords[2], timesteps = 10, threads = 1;
static int regression, leak, purge_startup, snapshots;
static double halo_out[GRID], halo_in[4][GRID];
static MPI_Comm process_grid;
static pthread_barrier_t team;

static void pace(double seconds)
{
    struct timespec left = {(time_t)seconds, (long)(fmod(seconds, 1.0) * 1e9)};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

/* The fraction of the patch's extent along one axis that lies in this rank's tile. */
static double patch_overlap(int axis)
{
    double low = fmax(PATCH_LOW, (double)coords[axis] / dims[axis]);
    double high = fmin(PATCH_HIGH, (coords[axis] + 1.0) / dims[axis]);
    return fmax(0.0, high - low) / (PATCH_HIGH - PATCH_LOW);
}

static void parse_value(int index)
{
    halo_out[index % GRID] = index;
}

/* Takes READ_INPUT in all, including the cost of timing its tiny callee. */
static void read_input(void)
{
    double start = PMPI_Wtime();
    for (int i = 0; i < INPUT_VALUES; i++)
        TIMED(parse_value, IO, i);
    pace(fmax(0.0, READ_INPUT - (PMPI_Wtime() - start)));
}

static void compute_stencil(void)
{
    pace(STENCIL / (ranks * threads));
}
static void compute_flux(void)
{
    pace(FLUX * (regression ? 1.3 : 1.0) / (ranks * threads));
}
static void apply_boundary(void)
{
    pace(BOUNDARY / sqrt(ranks));
}

static void refine_mesh(void)
{
    double share = PATCH_SHARE * patch_overlap(0) * patch_overlap(1) + (1 - PATCH_SHARE) / ranks;
    void *volatile scratch = malloc(4096);
    TAU_TRIGGER_EVENT("Cells refined", round(share * GRID * GRID / 8));
    pace(REFINE * share);
    if (!leak)
        free(scratch);
}

static void exchange_halos(void)
{
    MPI_Request requests[8];
    for (int side = 0; side < 4; side++) {
        int axis = side / 2, count = GRID / dims[1 - axis], from, to;
        MPI_Cart_shift(process_grid, axis, side % 2 ? 1 : -1, &from, &to);
        requests[side] = requests[side + 4] = MPI_REQUEST_NULL;
        if (from != MPI_PROC_NULL)
            MPI_Irecv(halo_in[side], count, MPI_DOUBLE, from, side, process_grid, &requests[side]);
        if (to != MPI_PROC_NULL)
            MPI_Isend(halo_out, count, MPI_DOUBLE, to, side, process_grid, &requests[side + 4]);
    }
    MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
}

static void gather_statistics(double residual)
{
    double residuals[ranks];
    MPI_Allgather(&residual, 1, MPI_DOUBLE, residuals, 1, MPI_DOUBLE, process_grid);
    pace(STATISTICS_PER_RANK * ranks);
}

static void write_checkpoint(void)
{
    FILE *file = fopen("heat.checkpoint", "wb");
    if (!file || fwrite(halo_in, sizeof halo_in, 1, file) != 1 || fclose(file) != 0) {
        perror("heat.checkpoint");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    pace(CHECKPOINT);
}

/* The part of a timestep that all the threads of a rank share. */
static void update_tile(void)
{
    if (threads > 1)
        TIMED(pthread_barrier_wait, DRIVER, &team);
    TIMED(compute_stencil, COMPUTE);
    TIMED(compute_flux, COMPUTE);
    if (threads > 1)
        TIMED(pthread_barrier_wait, DRIVER, &team);
}

static void *worker(void *unused)
{
    for (int step = 1; step <= timesteps; step++)
        TIMED(update_tile, DRIVER);
    return unused;
}

static void timestep(int step)
{
    double residual = 1.0 / step;
    TIMED(exchange_halos, DRIVER);
    TIMED(update_tile, DRIVER);
    if (!coords[0] || !coords[1] || coords[0] == dims[0] - 1 || coords[1] == dims[1] - 1)
        TIMED(apply_boundary, COMPUTE);
    /* The interior waits here for the edge. */
    MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_MAX, process_grid);
    TIMED(refine_mesh, COMPUTE);
    MPI_Barrier(process_grid); /* everyone else waits here for the patch */
    TIMED(gather_statistics, COMPUTE, residual);
    if (step % CHECKPOINT_EVERY != 0)
        return;
    if (rank == 0)
        TIMED(write_checkpoint, IO);
    MPI_Bcast(&step, 1, MPI_INT, 0, process_grid); /* rank 0 announces the saved step */
}

static void simulate(void)
{
    pthread_t workers[MAX_THREADS];
    if (rank == 0)
        TIMED(read_input, IO);
    MPI_Bcast(halo_out, GRID, MPI_DOUBLE, 0, process_grid);
    pthread_barrier_init(&team, NULL, threads);
    for (int i = 1; i < threads; i++)
        pthread_create(&workers[i], NULL, worker, NULL);
    for (int step = 1; step <= timesteps; step++) {
        TIMED(timestep, DRIVER, step);
        if (snapshots)
            TAU_PROFILE_SNAPSHOT_1L("timestep", step);
    }
    for (int i = 1; i < threads; i++)
        pthread_join(workers[i], NULL);
}

static void record_number(const char *name, int value)
{
    char text[16];
    snprintf(text, sizeof text, "%d", value);
    TAU_METADATA(name, text);
}

int main(int argc, char **argv)
{
    const char *version = "1.0";
    int provided, periodic[2] = {0, 0};
    for (int option; (option = getopt(argc, argv, "s:t:v:rlpS")) != -1;) {
        if (option == 's')
            timesteps = atoi(optarg);
        else if (option == 't')
            threads = fmin(fmax(atoi(optarg), 1), MAX_THREADS);
        else if (option == 'v')
            version = optarg;
        else if (option == 'r')
            regression = 1;
        else if (option == 'l')
            leak = 1;
        else if (option == 'p')
            purge_startup = 1;
        else if (option == 'S')
            snapshots = 1;
        else
            return 2;
    }
    MPI_Init_thread(&argc, &argv, threads > 1 ? MPI_THREAD_FUNNELED : MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 2, dims);
    MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periodic, 0, &process_grid);
    MPI_Cart_coords(process_grid, rank, 2, coords);
    TAU_METADATA("Application", "heat");
    TAU_METADATA("Version", version);
    record_number("Grid Size", GRID);
    record_number("Timesteps", timesteps);
    record_number("Process Grid Rows", dims[0]);
    record_number("Process Grid Columns", dims[1]);
    record_number("Process Row", coords[0]);
    record_number("Process Column", coords[1]);
    if (purge_startup) {
        MPI_Barrier(process_grid);
        TAU_DB_PURGE();
    }
    TIMED(simulate, DRIVER);
    return MPI_Finalize();
}
