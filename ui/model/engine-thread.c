#include "model/engine-thread.h"

struct EngineThread {
  GThreadPool *thread, *file_threads;
  Job *job;
};

typedef void (*WorkFunc)(gpointer data, EngineThread *engine);

typedef struct {
  WorkFunc func;
  gpointer data;
} Work;

static void do_work(gpointer item, gpointer engine) {
  g_autofree Work *work = item;
  work->func(work->data, engine);
}

static void push_work(GThreadPool *threads, WorkFunc func, gpointer data) {
  g_thread_pool_push(threads, g_memdup2(&(Work){func, data}, sizeof(Work)), NULL);
}

EngineThread *engine_thread_new(void) {
  EngineThread *engine = g_new(EngineThread, 1);
  engine->job = job_new();
  engine->thread = g_thread_pool_new(do_work, engine, 1, TRUE, NULL);
  engine->file_threads = g_thread_pool_new(do_work, engine, -1, FALSE, NULL);
  return engine;
}

void engine_thread_free(EngineThread *engine) {
  g_thread_pool_free(engine->thread, FALSE, TRUE);
  g_thread_pool_free(engine->file_threads, FALSE, TRUE);
  job_free(engine->job);
  g_free(engine);
}

static void execute(gpointer data, EngineThread *engine) {
  g_autoptr(Task) task = data;
  if (task->kind->need == TASK_USES_DEVICE && task->state == RUN_ACTIVE) {
    job_free(engine->job);
    engine->job = job_new();
  }
  task_execute(task, task->kind->need == TASK_USES_FILES ? NULL : engine->job);
}

void engine_thread_start(EngineThread *engine, Task *task) {
  push_work(task->kind->need == TASK_USES_FILES ? engine->file_threads : engine->thread, execute, task_ref(task));
}

static void list_devices(gpointer data, EngineThread *engine) {
  g_autoptr(GTask) task = data;
  GError *error = NULL;
  GArray *devices = devices_list(&error);
  if (devices)
    g_task_return_pointer(task, devices, (GDestroyNotify)g_array_unref);
  else
    g_task_return_error(task, error);
}

void engine_thread_list_devices(EngineThread *engine, GAsyncReadyCallback callback, gpointer data) {
  push_work(engine->thread, list_devices, g_task_new(NULL, NULL, callback, data));
}
