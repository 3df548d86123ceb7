test_environment += {'RIFFLE_WORKBENCH': workbench.full_path()}

test_window = declare_dependency(
  link_with: static_library('test-window', 'chooser.c', 'test-window.c', 'screen.c', '../trace/script.c', dependencies: [harness, toolkit]),
  link_args: get_option('b_sanitize').contains('address') ? ['-Wl,--wrap=files_choose'] : [],
  dependencies: window,
)

foreach name : [
  'chart',
  'match-list',
  'option-words',
  'journeys',
  'failures',
  'program',
  'compare',
  'traces',
  'settings',
  'history',
  'foreign',
  'figures',
  'file-options',
  'file-check',
  'results',
  'subjects',
  'losses',
  'shell',
  'timing',
  'run-folder',
  'runs',
  'chunks',
  'event-matcher',
]
  tests += {'name': 'ui-' + name, 'sources': files(name + '.c'), 'dependencies': [test_window], 'depends': [workbench]}
endforeach
tests += {'name': 'ui-card', 'sources': files('card.c', '../bench/cards.c'), 'dependencies': [test_window, simcard_client]}
tests += {'name': 'ui-tuning', 'sources': files('tuning.c', '../bench/cards.c'), 'dependencies': [test_window, simcard_client]}
tests += {'name': 'ui-trace-view', 'sources': files('trace-view.c'), 'dependencies': [test_window]}
tests += {'name': 'ui-panes', 'sources': files('panes.c', '../diagnose/made-up-run.c'), 'dependencies': [test_window]}
tests += {'name': 'ui-cures', 'sources': files('cures.c'), 'dependencies': [test_window], 'depends': [fault_program]}
