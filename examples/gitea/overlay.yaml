overlay: 1.0.0
info:
  title: The commands of the Gitea CLI
  version: 1.0.0
actions:
  - target: $.paths['/repos/{owner}/{repo}/issues'].get
    update:
      summary: List issues
      x-reins-name: issue list
      x-reins-columns: [number, title, state, user.login]
      x-reins-examples:
        - summary: Closed issues with a label
          args: -s closed -l bug
        - summary: Every issue of another repository
          args: --owner acme --repo depot --state all --all-pages
  - target: $.paths['/repos/{owner}/{repo}/issues'].get.parameters[?@.name == 'state']
    update:
      x-reins-short: s
  - target: $.paths['/repos/{owner}/{repo}/issues'].get.parameters[?@.name == 'labels']
    update:
      x-reins-short: l

  - target: $.paths['/repos/{owner}/{repo}/issues'].post
    update:
      summary: Create an issue
      x-reins-name: issue create
      x-reins-columns: [number, title, html_url]
      x-reins-examples:
        - summary: Report a bug
          args: -t 'Login fails' -b 'Since this morning'
  - target: $.definitions.CreateIssueOption.properties.title
    update:
      x-reins-short: t
  - target: $.definitions.CreateIssueOption.properties.body
    update:
      x-reins-short: b

  - description: Users of the CLI are not administrators.
    target: $.paths.*[?@.tags[0] == 'admin']
    update:
      x-reins-hidden: true
  - description: The declared command `issue delete` replaces this with one that refuses an open issue.
    target: $.paths['/repos/{owner}/{repo}/issues/{index}'].delete
    update:
      x-reins-hidden: true
