// Spreads heat over a torus, of which each MPI rank holds a strip. Ranks swap their edge rows before every step.
// The arithmetic is in integers, so any number of ranks on any devices gives the same answer.
#define CL_TARGET_OPENCL_VERSION 300
#include <mpi.h>
#include <unistd.h>

#include "../example.h"

enum { most_gpus = 64 };

// A strip has one more row at each end, for its neighbours' edges.
static const char* const source =
    "kernel void diffuse(global const uint* now, global uint* next) {\n"
    "  uint width = get_global_size(0), x = get_global_id(0), row = (get_global_id(1) + 1) * width;\n"
    "  uint around = now[row + (x == 0 ? width : x) - 1] + now[row + (x + 1 == width ? 0 : x + 1)]\n"
    "              + now[row - width + x] + now[row + width + x];\n"
    "  next[row + x] = (4 * now[row + x] + around + 4) / 8;\n"
    "}\n";

// A launcher that binds ranks to cores has divided them already.
static cl_device_id share_of_cores(cl_device_id cpu, int ranks_here) {
  cl_uint units = 0;
  check(clGetDeviceInfo(cpu, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL), "clGetDeviceInfo");
  const long fair = sysconf(_SC_NPROCESSORS_ONLN) / ranks_here;
  const cl_device_partition_property share[] = {CL_DEVICE_PARTITION_BY_COUNTS, fair > 0 ? fair : 1, 0, 0};
  if (share[1] < units) check(clCreateSubDevices(cpu, share, 1, &cpu, NULL), "clCreateSubDevices");
  return cpu;
}

// The ranks on one machine take its GPUs in turn, or else divide its cores.
static cl_device_id device_of_this_rank(void) {
  MPI_Comm machine;
  int local_rank = 0, ranks_here = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank);
  MPI_Comm_size(machine, &ranks_here);
  MPI_Comm_free(&machine);

  cl_platform_id platform;
  cl_device_id devices[most_gpus];
  cl_uint gpus = 0;
  check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, most_gpus, devices, &gpus) == CL_SUCCESS) {
    return devices[local_rank % gpus % most_gpus];
  }
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, devices, NULL), "clGetDeviceIDs");
  return share_of_cores(devices[0], ranks_here);
}

typedef struct {
  Session session;
  size_t width, first_row, rows;
  cl_uint* host;  // rows + 2 of them
  cl_mem now, next;
} Strip;

// Sends one of the strip's rows to a rank, and fills another from the rank on the other side.
static void pass_row(const Strip* strip, size_t sent_row, int to, size_t filled_row, int from) {
  const size_t size = strip->width * sizeof(cl_uint);
  cl_command_queue queue = strip->session.queue;
  cl_uint* row = strip->host + filled_row * strip->width;
  check(clEnqueueReadBuffer(queue, strip->now, CL_TRUE, sent_row * size, size, row, 0, NULL, NULL), "reading an edge");
  MPI_Sendrecv_replace(row, (int)strip->width, MPI_UNSIGNED, to, 0, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  check(clEnqueueWriteBuffer(queue, strip->now, CL_FALSE, filled_row * size, size, row, 0, NULL, NULL),
        "writing an edge");
}

static void diffuse(Strip* strip, long steps, int rank_above, int rank_below) {
  cl_kernel kernel = build_kernel(strip->session, source, "diffuse");
  const size_t range[] = {strip->width, strip->rows};
  for (long step = 0; step < steps; ++step) {
    pass_row(strip, 1, rank_above, strip->rows + 1, rank_below);
    pass_row(strip, strip->rows, rank_below, 0, rank_above);
    check(clSetKernelArg(kernel, 0, sizeof strip->now, &strip->now), "clSetKernelArg");
    check(clSetKernelArg(kernel, 1, sizeof strip->next, &strip->next), "clSetKernelArg");
    check(clEnqueueNDRangeKernel(strip->session.queue, kernel, 2, NULL, range, NULL, 0, NULL, NULL), "diffuse");
    cl_mem newest = strip->next;
    strip->next = strip->now;
    strip->now = newest;
  }
  clReleaseKernel(kernel);
}

int main(int count, char** arguments) {
  int rank = 0, ranks = 0;
  MPI_Init(&count, &arguments);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const long side = count > 1 ? strtol(arguments[1], NULL, 10) : 2048;
  const long steps = count > 2 ? strtol(arguments[2], NULL, 10) : 200;
  if (side < ranks || side > 32768) {
    if (rank == 0) fprintf(stderr, "usage: heat [SIDE [STEPS]], with a side from %d to 32768\n", ranks);
    MPI_Finalize();
    return EXIT_FAILURE;
  }

  Strip strip = {.session = open_device(device_of_this_rank()), .width = side, .first_row = side * rank / ranks};
  strip.rows = side * (rank + 1) / ranks - strip.first_row;
  const size_t size = (strip.rows + 2) * side * sizeof(cl_uint), first_cell = strip.first_row * side;
  strip.host = calloc(1, size);
  check(strip.host != NULL ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "calloc");
  cl_uint* cells = strip.host + side;
  for (size_t cell = 0; cell < strip.rows * side; ++cell) cells[cell] = (first_cell + cell) % 1009 == 0 ? 1 << 28 : 0;
  strip.now = copy_to_buffer(strip.session, strip.host, size);
  strip.next = copy_to_buffer(strip.session, strip.host, size);

  const double start = now_ms();
  diffuse(&strip, steps, (rank + ranks - 1) % ranks, (rank + 1) % ranks);
  check(clEnqueueReadBuffer(strip.session.queue, strip.now, CL_TRUE, 0, size, strip.host, 0, NULL, NULL), "reading");

  unsigned long own = 0, checksum = 0;
  for (size_t cell = 0; cell < strip.rows * side; ++cell) own += (first_cell + cell + 1) * cells[cell];
  MPI_Reduce(&own, &checksum, 1, MPI_UNSIGNED_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("checksum: %lu\n", checksum);
  print_device_and_time(strip.session, now_ms() - start);
  free(strip.host);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
