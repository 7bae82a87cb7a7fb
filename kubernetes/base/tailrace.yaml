# An overlay replaces this file. Without one, groups are made through the API or tailrace sql.
backlog:
  budget: 10GB
