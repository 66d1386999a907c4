" Tests editors/vim in Vim or Neovim, from the project's root, with the program in $PROTOREACH. The exit status is 1,
" and the failures are on standard error, if there are any.
set nocompatible hidden noswapfile
let &runtimepath .= ',' . getcwd() . '/editors/vim'
let g:protoreach_program = $PROTOREACH
let g:protoreach_lsp = v:false
filetype plugin indent on
syntax on

function! s:open_buffer(lines) abort
  let l:file = tempname() . '.proto'
  call writefile(a:lines, l:file)
  execute 'edit' fnameescape(l:file)
endfunction

function! s:get_syntax_group(word) abort
  return synIDattr(synID(1, stridx(getline(1), a:word) + 1, v:true), 'name')
endfunction

function! s:run_tests() abort
  for l:lines in [['syntax = "proto3";'], ['/*', 'protocol P */', '// protocol Q', 'message M {}'], ['protocols']]
    call s:open_buffer(l:lines)
    call assert_equal('proto', &filetype)
  endfor
  call s:open_buffer(['// /*', '/* a', '*/ protocol P'])
  call assert_equal('protoreach', &filetype)

  call s:open_buffer(['protocol P channel A -> A: m with lossy entity A { var late: bool state S { !m to A -> S } } /// state'])
  for [l:word, l:group] in items({'entity': 'Declaration', 'lossy': 'Option', '!m': 'Send', 'to A': 'Control',
        \ 'bool': 'Type', '/// ': 'Documentation'})
    call assert_equal('protoreach' . l:group, s:get_syntax_group(l:word))
  endfor
  call assert_equal('', s:get_syntax_group('late'))
  call s:open_buffer(['protocol P  entity A { timer t  var stop: bool  state S { tau { start t(1) } } }  temporal T: always A.stop'])
  for [l:word, l:group] in items({'timer': 'Declaration', 'start': 'Control', 'temporal': 'Declaration', 'always': 'Operator'})
    call assert_equal('protoreach' . l:group, s:get_syntax_group(l:word))
  endfor
  call assert_equal('', s:get_syntax_group('stop'))
  call s:open_buffer(['protocol P // allow(no-entity): a reason'])
  call assert_equal(['protoreachDirective', 'protoreachComment'], [s:get_syntax_group('allow'), s:get_syntax_group('reason')])

  call s:open_buffer(['protocol  P', '', '', 'const', 'N=1'])
  ProtoreachFormat
  call assert_equal(['protocol P', '', 'const N = 1'], getline(1, '$'))
  call s:open_buffer(['protocol  P {'])
  silent ProtoreachFormat
  call assert_equal(['protocol  P {'], getline(1, '$'))

  call s:open_buffer(['protocol P', 'entity A {', 'state S {', 'tau -> T', '}', '}'])
  silent normal! gg=G
  call assert_equal([0, 0, 2, 4, 2, 0], map(range(1, 6), 'indent(v:val)'))
  silent write
  silent make!
  call assert_equal([[4, 12]], map(filter(getqflist(), 'v:val.valid'), '[v:val.lnum, v:val.col]'))

  if has('nvim')
    let g:protoreach_lsp = v:true
    luafile tests/editors/neovim.lua
  endif
endfunction

try
  call s:run_tests()
catch
  call add(v:errors, v:exception . ' at ' . v:throwpoint)
endtry
call writefile(v:errors, '/dev/stderr', 'a')
execute empty(v:errors) ? 'qall!' : 'cquit!'
