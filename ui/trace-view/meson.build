window_sources += files(
  'event-query.c',
  'event-table.c',
  'events-pane.c',
  'findings-pane.c',
  'findings-text.c',
  'range-figures.c',
  'selection-pane.c',
  'stamp-bar.c',
  'timeline-keys.c',
  'timeline-pointer.c',
  'timeline-view.c',
  'trace-export.c',
  'trace-model.c',
  'trace-view.c',
)
window_sources += gnome.compile_resources('trace-view-resources', 'resources.xml', c_name: 'trace_view')
