window_sources += files(
  'findings-text.c',
  'panes/event-query.c',
  'panes/events-pane.c',
  'panes/findings-pane.c',
  'panes/selection-pane.c',
  'panes/stamp-bar.c',
  'range-figures.c',
  'timeline-keys.c',
  'timeline-pointer.c',
  'timeline-view.c',
  'trace-export.c',
  'trace-model.c',
  'trace-view.c',
)
window_sources += gnome.compile_resources('trace-view-resources', 'resources.xml', c_name: 'trace_view')
