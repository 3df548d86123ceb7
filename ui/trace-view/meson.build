window_sources += files(
  'diagnose-task.c',
  'event-query.c',
  'event-table.c',
  'events-pane.c',
  'findings-pane.c',
  'findings-text.c',
  'history.c',
  'map-traffic.c',
  'selection-pane.c',
  'stamp-bar.c',
  'timeline-keys.c',
  'timeline-pointer.c',
  'trace-export.c',
  'trace-model.c',
  'trace-view.c',
)
window_sources += gnome.compile_resources('trace-view-resources', 'resources.xml', c_name: 'trace_view')
