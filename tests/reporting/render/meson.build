render_readers = [render, dependency('libxml-2.0', include_type: 'system')]

suites = []
foreach name : ['numbers', 'page', 'presentation', 'workbook']
  suites += {'name': name, 'uses': render_readers, 'sources': files('sample.c')}
endforeach
