foreach name : ['store', 'row', 'reader', 'timeline', 'chrome']
  tests += {'name': 'trace-' + name, 'sources': files(name + '.c', 'script.c')}
endforeach
