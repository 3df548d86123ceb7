foreach name : ['store', 'row', 'reader', 'timeline', 'chrome', 'json-scan', 'round-trip', 'endless']
  tests += {'name': 'trace-' + name, 'sources': files(name + '.c', 'script.c')}
endforeach
