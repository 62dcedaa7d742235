SELECT name, dname FROM employee JOIN department ON employee.did = department.did;
